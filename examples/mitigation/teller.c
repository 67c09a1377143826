/* Two tellers pay out of one account, each the amount that is its argument.
 * A teller checks the balance and then withdraws, and the other may come between.
 * The macro CHANGE picks a fix or a mitigation; campaign.toml scores them all. */
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORIGINAL, ONE_LOCK, RECHECK_EXIT, RECHECK_ABORT, LOOK_TWICE, ONE_PAYMENT, LEAKED_LOCK };
#ifndef CHANGE
#define CHANGE ORIGINAL
#endif

static pthread_mutex_t counter = PTHREAD_MUTEX_INITIALIZER, ledger = PTHREAD_MUTEX_INITIALIZER;
static int balance = 100, payments;

static bool covers(int amount) {
  pthread_mutex_lock(&ledger);
  bool enough = balance >= amount;
  pthread_mutex_unlock(&ledger);
  return enough;
}

static bool withdraw(int amount) {
  pthread_mutex_lock(&ledger);
  if (balance < amount) {
    if (CHANGE == RECHECK_EXIT) exit(70);
    if (CHANGE == RECHECK_ABORT) abort();
    if (CHANGE == LEAKED_LOCK) return false;
  }
  bool pays = CHANGE != ONE_PAYMENT || payments++ == 0;
  if (pays) balance -= amount;
  assert(balance >= 0);
  pthread_mutex_unlock(&ledger);
  return pays;
}

static void *teller(void *argument) {
  int amount = atoi(argument);
  if (CHANGE == ONE_LOCK) pthread_mutex_lock(&counter);
  bool paid = covers(amount) && (CHANGE != LOOK_TWICE || covers(amount)) && withdraw(amount);
  if (CHANGE == ONE_LOCK) pthread_mutex_unlock(&counter);
  return paid ? "paid" : "refused";
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  pthread_t tellers[2];
  for (int i = 0; i < 2; i++) pthread_create(&tellers[i], NULL, teller, argv[i + 1]);
  void *answers[2];
  for (int i = 0; i < 2; i++) pthread_join(tellers[i], &answers[i]);
  pthread_mutex_lock(&ledger);
  printf("%s, %s, %d left", (char *)answers[0], (char *)answers[1], balance);
  pthread_mutex_unlock(&ledger);
  return 0;
}
