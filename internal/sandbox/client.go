package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/client"
	"github.com/docker/docker/pkg/stdcopy"
)

// This is the only file that imports the Docker module, which is frozen. Moving to its successor changes nothing else.

// These are the engine's own JSON.
type (
	containerConfig = container.Config
	hostConfig      = container.HostConfig
	healthConfig    = container.HealthConfig
	logConfig       = container.LogConfig
	resources       = container.Resources
	ulimit          = container.Ulimit
	mountConfig     = mount.Mount
	bindOptions     = mount.BindOptions
)

var (
	isNotFound = cerrdefs.IsNotFound
	isConflict = cerrdefs.IsConflict
	isInvalid  = cerrdefs.IsInvalidArgument
)

// dockerClient makes one call to the engine in each of its methods.
type dockerClient struct{ *client.Client }

// endpoint is where an engine listens. The zero value is what DOCKER_HOST and its siblings say.
type endpoint struct{ host, caFile, certFile, keyFile string }

func newClient(at endpoint) (dockerClient, error) {
	options := []client.Opt{client.FromEnv}
	if at.host != "" {
		options = []client.Opt{client.WithHost(at.host)}
	}
	if at.certFile != "" {
		options = append(options, client.WithTLSClientConfig(at.caFile, at.certFile, at.keyFile))
	}
	docker, err := client.NewClientWithOpts(append(options, client.WithAPIVersionNegotiation())...)
	return dockerClient{docker}, err
}

func (c dockerClient) describe(ctx context.Context) (Info, error) {
	got, err := c.Info(ctx)
	if err != nil {
		return Info{}, err
	}
	has := func(feature string) bool {
		return slices.ContainsFunc(got.SecurityOptions, func(o string) bool { return strings.HasPrefix(o+",", "name="+feature+",") })
	}
	info := Info{
		Host: c.DaemonHost(), Version: got.ServerVersion, CgroupVersion: got.CgroupVersion, CPUs: got.NCPU, MemoryMB: got.MemTotal >> 20,
		Rootless: has("rootless"), SELinux: has("selinux"),
	}
	for name, enforced := range map[string]bool{"memory": got.MemoryLimit, "CPU": got.CPUCfsQuota, "process": got.PidsLimit} {
		if !enforced {
			info.MissingLimits = append(info.MissingLimits, name)
		}
	}
	slices.Sort(info.MissingLimits)
	info.Runtimes, info.DefaultRuntime = map[string]string{}, got.DefaultRuntime
	for name, runtime := range got.Runtimes {
		info.Runtimes[name] = cmp.Or(runtime.Path, runtime.Type, name)
	}
	version, err := c.ServerVersion(ctx)
	for _, component := range version.Components {
		info.Podman = info.Podman || component.Name == "Podman Engine"
	}
	return info, err
}

func (c dockerClient) create(ctx context.Context, name string, config *containerConfig, host *hostConfig) (warnings []string, err error) {
	created, err := c.ContainerCreate(ctx, config, host, nil, nil, name)
	return created.Warnings, err
}

// streams are those of a container. Closing input closes both ways.
type streams struct {
	input      net.Conn
	copyOutput func(stdout, stderr io.Writer) error
}

func (c dockerClient) attach(ctx context.Context, name string, stdin bool) (streams, error) {
	attached, err := c.ContainerAttach(ctx, name, container.AttachOptions{Stream: true, Stdin: stdin, Stdout: true, Stderr: true})
	return streams{attached.Conn, func(stdout, stderr io.Writer) error {
		_, err := stdcopy.StdCopy(stdout, stderr, attached.Reader)
		return err
	}}, err
}

func (c dockerClient) start(ctx context.Context, name string) error {
	return c.ContainerStart(ctx, name, container.StartOptions{})
}

// wait returns the exit code of a container that was started, and is not removed when it ends.
func (c dockerClient) wait(ctx context.Context, name string) (int64, error) {
	ended, failed := c.ContainerWait(ctx, name, container.WaitConditionNotRunning)
	select {
	case result := <-ended:
		return result.StatusCode, nil
	case err := <-failed:
		return 0, err
	}
}

func (c dockerClient) resourcesOf(ctx context.Context, name string) (resources, error) {
	got, err := c.ContainerInspect(ctx, name)
	if err != nil {
		return resources{}, err
	}
	return got.HostConfig.Resources, nil
}

// update changes those of a running container's resources that are not zero.
func (c dockerClient) update(ctx context.Context, name string, changed resources) error {
	_, err := c.ContainerUpdate(ctx, name, container.UpdateConfig{Resources: changed})
	return err
}

func (c dockerClient) kill(ctx context.Context, name string) error {
	return c.ContainerKill(ctx, name, "KILL")
}

func (c dockerClient) remove(ctx context.Context, name string) error {
	return c.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
}

// labelled returns the labels of each container, running or not, that has this label, by the container's name.
func (c dockerClient) labelled(ctx context.Context, label, value string) (map[string]map[string]string, error) {
	found, err := c.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", label+"="+value))})
	labels := map[string]map[string]string{}
	for _, one := range found {
		if len(one.Names) > 0 {
			labels[strings.TrimPrefix(one.Names[0], "/")] = one.Labels
		}
	}
	return labels, err
}

func (c dockerClient) image(ctx context.Context, name string) (Image, error) {
	got, err := c.ImageInspect(ctx, name)
	found := Image{Name: name, ID: got.ID, layers: got.RootFS.Layers}
	if got.Config != nil {
		found.Sources, found.Contents, found.environment = got.Config.Labels[sourcesLabel], got.Config.Labels[contentsLabel], got.Config.Env
	}
	return found, err
}

// pull returns the engine's stream of progress messages.
func (c dockerClient) pull(ctx context.Context, name string, as login) (io.ReadCloser, error) {
	auth, err := registry.EncodeAuthConfig(registry.AuthConfig{
		ServerAddress: as.ServerAddress, Username: as.Username, Password: as.Password,
		IdentityToken: as.IdentityToken, RegistryToken: as.RegistryToken,
	})
	if err != nil {
		return nil, fmt.Errorf("the registry's credentials: %w", err)
	}
	return c.ImagePull(ctx, name, image.PullOptions{RegistryAuth: auth})
}

// imageRecipe is one build of an image.
type imageRecipe struct {
	name, dockerfile string
	networkMode      string
	archive          io.Reader
	arguments        map[string]*string
	labels           map[string]string
}

// build returns the engine's stream of progress messages.
func (c dockerClient) build(ctx context.Context, recipe imageRecipe) (io.ReadCloser, error) {
	response, err := c.ImageBuild(ctx, recipe.archive, build.ImageBuildOptions{
		Tags: []string{recipe.name}, Dockerfile: recipe.dockerfile, BuildArgs: recipe.arguments, Labels: recipe.labels,
		NetworkMode: recipe.networkMode, Remove: true, ForceRemove: true,
	})
	return response.Body, err
}
