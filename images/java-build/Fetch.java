import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.repository.internal.MavenRepositorySystemUtils;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.connector.basic.BasicRepositoryConnectorFactory;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.Proxy;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.spi.connector.RepositoryConnectorFactory;
import org.eclipse.aether.spi.connector.transport.TransporterFactory;
import org.eclipse.aether.transport.http.HttpTransporterFactory;

/**
 * Has Maven's resolver fetch jars. It loads no plugin and no extension, as Maven itself would for a project.
 * Usage: Fetch ORDER TREE. A line of ORDER is "source URL", "central", "bom POM", "managed JAR" or "want JAR EXCLUSION...".
 */
final class Fetch {
    /** The image's JUnit is the one that runs. */
    private static final List<String> RUNNER = List.of("junit", "org.junit.jupiter", "org.junit.platform", "org.junit.vintage");

    private final RepositorySystem system = newSystem();
    private final DefaultRepositorySystemSession session = MavenRepositorySystemUtils.newSession();
    private final List<RemoteRepository> sources = new ArrayList<>();
    private final List<Dependency> managed = new ArrayList<>();
    private final List<Dependency> wanted = new ArrayList<>();

    private Fetch() {
        session.setSystemProperties(System.getProperties());
        session.setIgnoreArtifactDescriptorRepositories(true);
        session.setLocalRepositoryManager(system.newLocalRepositoryManager(session, new LocalRepository("/tmp/repository")));
    }

    @SuppressWarnings("deprecation") // its successor is not among Maven's own libraries
    private static RepositorySystem newSystem() {
        var locator = MavenRepositorySystemUtils.newServiceLocator();
        locator.addService(RepositoryConnectorFactory.class, BasicRepositoryConnectorFactory.class);
        locator.addService(TransporterFactory.class, HttpTransporterFactory.class);
        return locator.getService(RepositorySystem.class);
    }

    /** Exits with 1 if a jar cannot be had. */
    public static void main(String[] arguments) throws IOException {
        var fetch = new Fetch();
        try {
            for (String line : Files.readAllLines(Path.of(arguments[0]))) {
                fetch.read(List.of(line.replace("::", ":").split(" ")));
            }
            fetch.resolve(Path.of(arguments[1]));
        } catch (RepositoryException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                System.err.println(cause.getMessage());
            }
            System.exit(1);
        }
    }

    @SuppressWarnings("deprecation") // only that interface names the default source
    private void read(List<String> words) throws RepositoryException {
        switch (words.getFirst()) {
            case "source" -> addSource(words.get(1));
            // This runtime does not have the user's certificates, so the gate's proxy makes the secure connection.
            case "central" -> addSource(org.apache.maven.repository.RepositorySystem.DEFAULT_REMOTE_REPO_URL.replace("https://", "http://https.gate/"));
            case "bom" -> managed.addAll(
                system.readArtifactDescriptor(session, new ArtifactDescriptorRequest(new DefaultArtifact(words.get(1)), sources, null))
                    .getManagedDependencies());
            case "managed" -> managed.add(new Dependency(new DefaultArtifact(words.get(1)), ""));
            default -> want(new DefaultArtifact(words.get(1)), words.subList(2, words.size()));
        }
    }

    private void addSource(String url) {
        var proxy = URI.create(System.getenv("http_proxy"));
        sources.add(new RemoteRepository.Builder("source-" + sources.size(), "default", url)
            .setProxy(new Proxy("http", proxy.getHost(), proxy.getPort())).build());
    }

    /** The version RELEASE stands for a managed one, if there is one. */
    private void want(DefaultArtifact jar, List<String> excluded) {
        var exclusions = new ArrayList<Exclusion>();
        RUNNER.forEach(group -> exclusions.add(new Exclusion(group, "*", "*", "*")));
        excluded.forEach(name -> exclusions.add(new Exclusion(name.split(":")[0], name.split(":")[1], "*", "*")));
        String version = managed.stream().map(Dependency::getArtifact)
            .filter(other -> jar.getVersion().equals("RELEASE") && other.getGroupId().equals(jar.getGroupId()))
            .filter(other -> other.getArtifactId().equals(jar.getArtifactId()))
            .map(other -> other.getVersion()).findFirst().orElse(jar.getVersion());
        wanted.add(new Dependency(jar.setVersion(version), "compile", false, exclusions));
    }

    private void resolve(Path tree) throws RepositoryException, IOException {
        var request = new DependencyRequest(new CollectRequest(wanted, managed, sources), null);
        for (var result : system.resolveDependencies(session, request).getArtifactResults()) {
            var jar = result.getArtifact();
            if (jar.getExtension().equals("jar")) {
                String name = String.join("@", jar.getGroupId(), jar.getArtifactId(), jar.getBaseVersion(), jar.getClassifier());
                Files.copy(jar.getFile().toPath(), tree.resolve(name.replace('/', '_') + ".jar"));
            }
        }
    }
}
