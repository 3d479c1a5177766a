import java.util.*;

public class Main {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "echo" -> {
                Arrays.stream(args).skip(1).forEach(word -> System.out.print(word + "|"));
                System.in.transferTo(System.out);
                System.err.print("done");
            }
            case "exit" -> System.exit(3);
            case "hang" -> Thread.sleep(Long.MAX_VALUE);
            case "hog" -> {
                for (var kept = new ArrayList<byte[]>();;) kept.add(new byte[1 << 24]);
            }
        }
    }
}
