// An image whose code uses the RPC client. On a fake GPU, the function that it is given can play the C library's part.

#pragma omp begin declare target
extern "C" {
long __llvm_rpc_client[69];
}
#pragma omp end declare target

extern "C" void call(void (*function)(void *)) {
#pragma omp target firstprivate(function)
  function(__llvm_rpc_client);
}
