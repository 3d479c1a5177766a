// The gate's tool inside the sandbox. As "msbuild" it hosts real MSBuild for one submission. As "compiler" it is the
// resident compiler, where nothing of a submission runs. "bake" plans the default project while the image is built.
using Gate;

Sdk.UseAssemblies();
return args switch
{
    ["msbuild"] => Gate.Build.BuildHost.Serve(),
    ["compiler"] => Gate.Compile.CompilerHost.Serve(),
    ["bake"] => Gate.Build.Baker.Bake(),
    _ => throw new ArgumentException("usage: Gate msbuild|compiler|bake"),
};
