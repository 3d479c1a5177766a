package httpapi

import "github.com/buildgate/buildgate/api/openapi"

// Document returns what /openapi.json serves, for a generator that has no gate to ask.
func Document(version string) ([]byte, error) {
	var operations []openapi.Operation
	for _, route := range new(server).routes() {
		operations = append(operations, route.Operation)
	}
	return openapi.Document(version, operations)
}
