// Serves govmomi's vSphere simulator on loopback.
//
// Distributions package the simulator as a library, without the vcsim command. This takes the few
// flags of that command that the tests use, so that either can run them.
package main

import (
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"

	"github.com/vmware/govmomi/simulator"
)

func main() {
	listen := flag.String("l", "127.0.0.1:0", "the address to listen on")
	esx := flag.Bool("esx", false, "be a standalone host, not a vCenter")
	machines := flag.Int("vm", 2, "the number of VMs")
	clusters := flag.Int("cluster", 0, "the number of clusters")
	user := flag.String("username", "", "the only user who may log in")
	password := flag.String("password", "", "that user's password")
	certificate := flag.String("tlscert", "", "the server's certificate")
	key := flag.String("tlskey", "", "its key")
	flag.Bool("stdinexit", true, "exit when standard input ends, as this always does")
	flag.Parse()

	model := simulator.VPX()
	if *esx {
		model = simulator.ESX()
	}
	model.Machine = *machines
	model.Cluster = *clusters
	defer model.Remove()
	if err := model.Create(); err != nil {
		log.Fatal(err)
	}

	pair, err := tls.LoadX509KeyPair(*certificate, *key)
	if err != nil {
		log.Fatal(err)
	}
	model.Service.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	model.Service.Listen = &url.URL{Host: *listen, User: url.UserPassword(*user, *password)}

	fmt.Printf("export GOVC_URL=%s\n", model.Service.NewServer().URL)
	io.Copy(io.Discard, os.Stdin)
}
