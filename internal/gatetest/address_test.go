package gatetest

import (
	"net"
	"testing"
)

func TestNoAddressIsGivenOutTwice(t *testing.T) {
	given := map[string]bool{}
	for range 600 { // picked at random, some 14 of them would be repeats
		address := FreeAddress(t)
		if given[address] {
			t.Fatalf("%s was given out twice", address)
		}
		given[address] = true
	}
}

func TestAnAddressThatIsListenedOnIsNotFree(t *testing.T) {
	var earlier Scope
	address := FreeAddress(&earlier)
	listener, err := net.Listen("tcp", address)
	earlier.Close()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if reserve(t, address) == nil {
		t.Errorf("%s was reserved", address)
	}
}
