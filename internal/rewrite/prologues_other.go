//go:build !linux || !(amd64 || arm64)

package rewrite

func init() {
	forbid("files are modelled only on Linux, for amd64 and arm64",
		"os.OpenFile", "os.OpenRoot", "os.ReadDir", "os.Stat", "os.Lstat", "os.Pipe", "os.Mkdir", "os.Chdir", "os.Chmod", "os.Chtimes",
		"os.Remove", "os.RemoveAll", "os.Rename", "os.Link", "os.Symlink", "os.Truncate", "os.File.Read", "os.File.Close")
	forbid("the network is modelled only on Linux, for amd64 and arm64", "net.socket")
}
