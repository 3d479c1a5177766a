// The gate's tool inside the sandbox. As "msbuild" it hosts real MSBuild for one submission. As "compiler" it is the
// resident compiler, where nothing of a submission runs. "bake" plans the default project while the image is built, and
// "restore" fetches packages for the operator's feed. "call" is the harness of a submitted method, in a program's sandbox.
using Gate;

Sdk.UseAssemblies();
return args switch
{
    ["msbuild"] => Gate.Build.BuildHost.Serve(),
    ["compiler"] => Gate.Compile.CompilerHost.Serve(),
    ["call", var assembly, var className, var name, ..] => Gate.Call.Harness.Serve(assembly, className, name),
    ["bake"] => Gate.Build.Baker.Bake(),
    ["restore", var project, var packages, .. var sources] => Gate.Build.BuildHost.Restore(project, packages, sources),
    _ => throw new ArgumentException("usage: Gate msbuild|compiler|bake|call ASSEMBLY CLASS NAME|restore PROJECT PACKAGES [SOURCE...]"),
};
