package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/settings"
)

func imageCommand(console *console) *cobra.Command {
	s := executor.DefaultSettings()
	var bases executor.BaseImages
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the sandbox's image",
		Long: `Build the sandbox's image from the sources inside this binary.

The engine pulls the official base images if it lacks them; no other step uses the network.
Run it again after each upgrade of gate, and then restart the workers.`,
		Example: `  gate image build
  gate image build --base-image my/dotnet-sdk:10.0.401 --image my/sandbox:1`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id, err := executor.BuildImage(cmd.Context(), s.Image, bases, console)
			if err != nil {
				return err
			}
			return console.print([]byte(s.Image + " " + id + "\n"))
		},
	}
	s.BindImage(cmd.Flags())
	settings.Bind(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringVar(&bases.SDK, "base-image", "", "an image with the .NET 10 SDK in /usr/share/dotnet; the official one by default")
		f.StringVar(&bases.Go, "go-image", "", "an image with Go 1.26; the official one by default")
		f.StringVar(&bases.Net8, "net8-image", "", "an image with .NET 8's reference packs; the official SDK by default")
		f.StringVar(&bases.Net9, "net9-image", "", "an image with .NET 9's reference packs; the official SDK by default")
	})
	return group("image", "Make the sandbox's image", cmd)
}
