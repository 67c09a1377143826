package web

import (
	"expvar"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/rpc"
	"strings"
	"testing"
)

func get(t *testing.T, url string) string {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// The registries start afresh, and the connection that is kept alive is no leak.
//
// want: verified
func TestRequest(t *testing.T) {
	hits := expvar.NewInt("hits")
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		io.Copy(w, strings.NewReader(hits.String()))
	})
	if body := get(t, httptest.NewServer(http.DefaultServeMux).URL); body != "1" {
		t.Errorf("got %q", body)
	}
}

// want: deadlock
func TestHandlerWaitsForItsClient(t *testing.T) {
	answered := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-answered }))
	server.Client().Get(server.URL) // at
	close(answered)
}

type Doubler struct{}

func (Doubler) Double(n int, result *int) error {
	*result = 2 * n
	return nil
}

// want: verified
func TestRemoteCall(t *testing.T) {
	rpc.Register(Doubler{})
	near, far := net.Pipe()
	go rpc.ServeConn(far)
	client := rpc.NewClient(near)
	defer client.Close()
	var result int
	if err := client.Call("Doubler.Double", 2, &result); err != nil || result != 4 {
		t.Error(result, err)
	}
}
