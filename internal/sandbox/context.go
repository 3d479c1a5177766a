package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/distribution/reference"
	cliconfig "github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/types"
)

// cliConfigDir is where the Docker CLI keeps its settings.
func cliConfigDir() string {
	home, _ := os.UserHomeDir() // with no home there is no configuration either
	return cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
}

// login is a user's credentials for one registry.
type login = types.AuthConfig

// loginFor returns what `docker login` stored for an image's registry. With none stored, it is empty.
func loginFor(image string) (login, error) {
	name, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return login{}, err
	}
	settings, err := cliconfig.Load(cliConfigDir())
	if err != nil {
		return login{}, err
	}
	return settings.GetAuthConfig(reference.Domain(name))
}

// findEndpoint finds the engine as the Docker CLI does: DOCKER_HOST, else the current context. The client library
// knows only the first, and Docker Desktop, Colima and rootless engines use the second.
func findEndpoint() (endpoint, error) {
	dir := cliConfigDir()
	var config struct{ CurrentContext string }
	_ = readJSON(filepath.Join(dir, "config.json"), &config) // the CLI too goes on without it
	name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.CurrentContext, "default")
	if os.Getenv("DOCKER_HOST") != "" || name == "default" {
		return endpoint{}, nil
	}

	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints struct{ Docker struct{ Host string } }
	}
	if err := readJSON(filepath.Join(dir, "contexts", "meta", id, "meta.json"), &meta); err != nil {
		return endpoint{}, fmt.Errorf("the Docker context %q cannot be read: %w; "+
			"choose another with `docker context use`, or set DOCKER_HOST", name, err)
	}
	at := endpoint{host: meta.Endpoints.Docker.Host}
	tls := func(name string) string { return filepath.Join(dir, "contexts", "tls", id, "docker", name) }
	if _, err := os.Stat(tls("cert.pem")); err == nil {
		at.caFile, at.certFile, at.keyFile = tls("ca.pem"), tls("cert.pem"), tls("key.pem")
	}
	return at, nil
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
