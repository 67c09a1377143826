package job

import (
	"syscall"
	"unsafe"
)

func inheritJournal() (*Journal, error) {
	const firstExtraFile = 3
	j, _, err := MapJournal(firstExtraFile)
	return j, err
}

// MapJournal returns the journal that an open file holds.
func MapJournal(fd int) (j *Journal, unmap func(), err error) {
	memory, err := syscall.Mmap(fd, 0, int(unsafe.Sizeof(*j)), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return (*Journal)(unsafe.Pointer(unsafe.SliceData(memory))), func() { _ = syscall.Munmap(memory) }, err
}
