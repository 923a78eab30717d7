// Command serve runs the sandbox, for trying an example by hand.
package main

import (
	"flag"
	"log"
	"net/http"

	"github.com/providerkit/providerkit/examples/internal/sandbox"
)

func main() {
	address := flag.String("address", "127.0.0.1:8642", "where to listen")
	flag.Parse()
	log.Printf("The sandbox is at http://%s, and forgets everything when it stops.", *address)
	log.Fatal(http.ListenAndServe(*address, sandbox.New()))
}
