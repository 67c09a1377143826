/* The first letter of the argument decides what goes wrong. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/reboot.h>
#include <vs.h>

static int runs;

int main(int argc, char **argv) {
	int *volatile nowhere = NULL;
	printf("%d %d %p\n", ++runs, rand(), malloc(8));
	switch (argv[1][0]) {
	case 'w': *nowhere = 1;
	case 's': for (;;) {}
	case 'f': assert(VS_toss(3) < 2); break;
	case 'o': reboot(0);
	case 'l': if (VS_toss(3) == 2) *nowhere = 1;
	}
	return 0;
}
