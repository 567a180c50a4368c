// Teams on the CPU device, on one thread and on more than divide the work evenly.
// RUN: %cc -O1 %s -o %t
// RUN: env OMP_NUM_THREADS=1 %run %t
// RUN: env OMP_NUM_THREADS=6 OMP_WAIT_POLICY=passive %run %t 2>&1 | count 0
// RUN: env OMP_NUM_THREADS=6 OMP_WAIT_POLICY=passive OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=2 %run %t settings
// RUN: env OMP_NUM_THREADS=6 OMP_WAIT_POLICY=passive OMP_NUM_TEAMS=2 OMP_THREAD_LIMIT=4 %run %t settings 2>&1 | count 0
#include "expect.h"

static int smaller(int a, int b) { return a < b ? a : b; }

static void everyRequestedTeamRunsOnce(void) {
  int seen[100] = {0};
#pragma omp target teams num_teams(100)
  seen[omp_get_team_num()] += omp_get_num_teams();
  for (int i = 0; i < 100; ++i) EXPECT(seen[i] == 100);
}

static void everyIterationRunsOnce(int count, int teams, int chunk) {
  int visits[41] = {0}, owner[41] = {0}, last = -1, lastOfChunks = -1;
#pragma omp target teams distribute parallel for num_teams(teams) lastprivate(last) map(last)
  for (int i = 0; i < count; ++i) ++visits[last = i];
#pragma omp target teams distribute num_teams(teams) dist_schedule(static, chunk) lastprivate(lastOfChunks)            \
    map(lastOfChunks)
  for (unsigned i = 0; i < (unsigned)count; ++i) {
    ++visits[lastOfChunks = (int)i];
    owner[i] = omp_get_team_num();
  }
#pragma omp target teams distribute parallel for num_teams(teams) dist_schedule(static, chunk) schedule(dynamic)
  for (long i = count - 1; i >= 0; --i) ++visits[i];
#pragma omp target teams distribute parallel for num_teams(teams) schedule(static, chunk)
  for (size_t i = 0; i < (size_t)count; ++i) ++visits[i];
#pragma omp target teams distribute parallel for num_teams(teams) schedule(static, 1)
  for (int i = 0; i < count; ++i) ++visits[i];
#pragma omp target teams distribute parallel for simd num_teams(teams) schedule(simd : static, chunk)
  for (int i = 0; i < count; ++i) ++visits[i];

  for (int i = 0; i < 41; ++i) EXPECT(visits[i] == (i < count ? 6 : 0));
  for (int i = 0; i < count; ++i) EXPECT(owner[i] == i / chunk % teams);
  EXPECT(last == count - 1 && lastOfChunks == count - 1);
}

static void threadsTakeChunksAndSectionsInTurn(int threads, int chunk) {
  int owner[30], last = -1, sections = 0;
#pragma omp target parallel num_threads(threads) map(last, sections)
  {
#pragma omp for schedule(static, chunk) lastprivate(last)
    for (int i = 0; i < 30; ++i) owner[last = i] = omp_get_thread_num();
#pragma omp sections reduction(+ : sections)
    {
      sections += 1;
#pragma omp section
      sections += 10;
#pragma omp section
      sections += 100;
    }
  }
  for (int i = 0; i < 30; ++i) EXPECT(owner[i] == i / chunk % threads);
  EXPECT(last == 29 && sections == 111);
}

typedef struct {
  long sum[64];
} Sums;

#pragma omp declare target
static void add(Sums *to, const Sums *from) {
  for (int i = 0; i < 64; ++i) to->sum[i] += from->sum[i];
}
#pragma omp end declare target
#pragma omp declare reduction(+ : Sums : add(&omp_out, &omp_in)) initializer(omp_priv = {{0}})

static void reductionsSpanTeams(int teams) {
  Sums sums = {{0}};
  long total = 0;
#pragma omp target teams distribute parallel for num_teams(teams) reduction(+ : sums, total)
  for (int i = 0; i < 64000; ++i) {
    ++sums.sum[i % 64];
    total += i;
  }
  for (int i = 0; i < 64; ++i) EXPECT(sums.sum[i] == 1000);
  EXPECT(total == 64000L * 63999 / 2);
}

static void teamsShareTheThreads(int teams, int limit) {
  int threads = 0, seenLimit = 0, tasksInTheirTeam = 0;
#pragma omp target teams num_teams(teams) thread_limit(limit) map(threads, seenLimit, tasksInTheirTeam)
  {
    const int team = omp_get_team_num();
#pragma omp parallel num_threads(500)
#pragma omp masked
    {
      EXPECT(omp_get_level() == 1 && omp_get_team_size(0) == 1 && omp_get_team_size(1) == omp_get_num_threads());
      if (team == 0) threads = omp_get_num_threads(), seenLimit = omp_get_thread_limit();
      for (int i = 0; i < 20; ++i) {
#pragma omp task
#pragma omp atomic
        tasksInTheirTeam += omp_get_team_num() == team;
      }
    }
  }
  const int cores = omp_get_max_threads();
  EXPECT(threads == smaller(limit, cores / smaller(teams, cores)) && seenLimit == threads);
  EXPECT(tasksInTheirTeam == 20 * teams);
}

static void aSkippedParallelDropsItsClause(int never) {
  int threads = 0;
#pragma omp target map(threads)
  {
#pragma omp parallel num_threads(3) if (never)
    threads = -1;
#pragma omp parallel
#pragma omp masked
    threads = omp_get_num_threads();
  }
  EXPECT(threads == omp_get_max_threads());
}

// However short a loop is and however often it runs, these see the same threads each time.
static void resultsDoNotDependOnTiming(void) {
  int copies = 0, visits[12] = {0}, lastThread = 0;
  for (int round = 1; round <= 1000; ++round) {
#pragma omp target teams distribute parallel for reduction(+ : copies)
    for (int i = 0; i < 12; ++i) copies = 1;
#pragma omp target teams distribute parallel for map(lastThread)
    for (int i = 0; i < 12; ++i)
      if (i == 11) lastThread = omp_get_thread_num();
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 12; ++i) ++visits[i];
    EXPECT(copies == round * omp_get_max_threads() && lastThread == omp_get_max_threads() - 1);
    EXPECT(visits[0] == round && visits[11] == round);
  }
}

static void shapeWithoutClauses(int *teams, int *threads) {
#pragma omp target teams map(from : teams[0 : 1], threads[0 : 1])
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    *teams = omp_get_num_teams(), *threads = omp_get_num_threads();
}

int main(int argc, char **argv) {
  expectOwnMemory();
  int teams = 0, threads = 0;
  shapeWithoutClauses(&teams, &threads);
  EXPECT(argc > 1 ? teams == 2 && threads == 2 : teams == 1 && threads == omp_get_max_threads());

  if (argc > 1) return 0;

  resultsDoNotDependOnTiming();
  everyRequestedTeamRunsOnce();
  for (int count = 1; count <= 41; count += 8)
    for (teams = 1; teams <= 13; teams += 2)
      for (int chunk = 1; chunk <= 64; chunk *= 4) everyIterationRunsOnce(count, teams, chunk);
  for (threads = 1; threads <= 5; ++threads)
    for (int chunk = 1; chunk <= 64; chunk *= 4) threadsTakeChunksAndSectionsInTurn(threads, chunk);
  for (teams = 1; teams <= 1024; teams *= 2) reductionsSpanTeams(teams);
  for (teams = 1; teams <= 8; ++teams) teamsShareTheThreads(teams, 2), teamsShareTheThreads(teams, 1024);
  aSkippedParallelDropsItsClause(0);
}
