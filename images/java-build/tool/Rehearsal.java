package buildgate.tool;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Scanner;
import java.util.Stack;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Does what small programs usually do, once, while the image records which of the JDK's classes that loads. */
public final class Rehearsal {
    private Rehearsal() {}

    private record Pair(int first, String second) {}

    public static void main(String[] arguments) throws IOException {
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        read(out);
        collect(out);
        out.printf("%d %.2f %s%n", 1, 2.0, new BigDecimal("1.5").add(new BigDecimal(BigInteger.TEN.pow(30))));
        out.flush();
        System.out.println(new StringBuilder("a").append(1L).append(0.5).reverse() + " " + arguments.length + new Pair(1, "b"));
    }

    private static void read(PrintWriter out) throws IOException {
        out.println(new Scanner(System.in).hasNextLong() + new BufferedReader(new InputStreamReader(System.in)).readLine());
        Scanner words = new Scanner("1 2 3.5 word\nline");
        out.println(words.nextInt() + words.nextLong() + words.nextDouble() + words.next() + words.nextLine());
        out.println(new StreamTokenizer(new StringReader("1")).nextToken() + new StringTokenizer("a b").nextToken());
        out.println(String.join(",", "a  b".trim().replaceAll("[a-z]", "c").split("\\s+")));
    }

    private static void collect(PrintWriter out) {
        int[] numbers = Arrays.stream("3 1 2".split(" ")).mapToInt(Integer::parseInt).toArray();
        Arrays.sort(numbers);
        List<Integer> list = new ArrayList<>(IntStream.range(0, new Random(1).nextInt(3) + 2).boxed().toList());
        list.sort(Comparator.comparing((Integer n) -> -n).thenComparingInt(n -> n));
        Collections.sort(list);
        Map<Integer, Integer> counts = new HashMap<>();
        list.forEach(n -> counts.merge(n, 1, Integer::sum));
        out.println(list.stream().filter(n -> n > 0).map(String::valueOf).sorted().collect(Collectors.joining(" ")) + Arrays.toString(numbers));
        out.println(List.of(new TreeMap<>(counts), new LinkedHashMap<>(counts), new TreeSet<>(list), new HashSet<>(list), new LinkedList<>(list),
            new ArrayDeque<>(list), new PriorityQueue<>(list), new Stack<>(), new BitSet(), list.stream().collect(Collectors.toList())));
    }
}
