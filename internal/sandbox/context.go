package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/docker/docker/client"
)

// contextOptions finds the engine as the Docker CLI does: DOCKER_HOST, else the current context. The client library
// knows only the first, and Docker Desktop, Colima and rootless engines use the second.
func contextOptions() ([]client.Opt, error) {
	home, _ := os.UserHomeDir() // with no home there is no configuration either
	dir := cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(dir, "config.json"), &config) // the CLI too goes on without it
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext, "default")
	if os.Getenv("DOCKER_HOST") != "" || name == "default" {
		return []client.Opt{client.FromEnv}, nil
	}

	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	if err := readJSON(filepath.Join(dir, "contexts", "meta", id, "meta.json"), &meta); err != nil {
		return nil, fmt.Errorf("the Docker context %q cannot be read: %w; "+
			"choose another with `docker context use`, or set DOCKER_HOST", name, err)
	}
	options := []client.Opt{client.WithHost(meta.Endpoints.Docker.Host)}
	tls := func(name string) string { return filepath.Join(dir, "contexts", "tls", id, "docker", name) }
	if _, err := os.Stat(tls("cert.pem")); err == nil {
		options = append(options, client.WithTLSClientConfig(tls("ca.pem"), tls("cert.pem"), tls("key.pem")))
	}
	return options, nil
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
