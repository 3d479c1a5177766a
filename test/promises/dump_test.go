package promises

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// dump returns the commands that make all of Redis's keys, one on each line. Unlike Redis's own formats, that can be
// read in a review, and any version of Redis can load it.
func dump(t *testing.T, client *redis.Client) string {
	keys, err := client.Keys(t.Context(), "*").Result()
	check(t, err)
	slices.Sort(keys)
	var text strings.Builder
	for _, key := range keys {
		for _, command := range commandsFor(t, client, key) {
			for i, word := range command {
				command[i] = quote(word)
			}
			text.WriteString(strings.Join(command, " ") + "\n")
		}
	}
	return text.String()
}

func commandsFor(t *testing.T, client *redis.Client, key string) (commands [][]string) {
	ctx := t.Context()
	add := func(name string, args ...string) { commands = append(commands, append([]string{name, key}, args...)) }
	switch kind := client.Type(ctx, key).Val(); kind {
	case "string":
		add("SET", client.Get(ctx, key).Val())
	case "list":
		add("RPUSH", client.LRange(ctx, key, 0, -1).Val()...)
	case "set":
		add("SADD", slices.Sorted(slices.Values(client.SMembers(ctx, key).Val()))...)
	case "hash":
		fields := client.HGetAll(ctx, key).Val()
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			add("HSET", name, fields[name])
		}
	case "zset":
		for _, entry := range client.ZRangeWithScores(ctx, key, 0, -1).Val() {
			add("ZADD", strconv.FormatFloat(entry.Score, 'f', -1, 64), fmt.Sprint(entry.Member))
		}
	default:
		t.Fatalf("cannot dump %s, whose type is %q", key, kind)
	}
	// The time that is left, and not the date, so that the key is still there when it is loaded years later.
	left := client.PTTL(ctx, key).Val()
	if left > 0 {
		add("PEXPIRE", fmt.Sprint(left.Milliseconds()))
	}
	return commands
}

// quote leaves a plain word as it is, and writes any other as a Go string.
func quote(word string) string {
	switch {
	case !strconv.CanBackquote(word):
		return strconv.Quote(word)
	case word == "" || strings.ContainsAny(word, "\" \t"):
		return "`" + word + "`"
	}
	return word
}

// load runs the commands of a dump.
func load(t *testing.T, client *redis.Client, text string) {
	pipeline := client.Pipeline()
	for line := range strings.Lines(text) {
		pipeline.Do(t.Context(), words(t, strings.TrimSuffix(line, "\n"))...)
	}
	_, err := pipeline.Exec(t.Context())
	check(t, err)
}

func words(t *testing.T, line string) (found []any) {
	for line != "" {
		word, rest, _ := strings.Cut(line, " ")
		if line[0] == '"' || line[0] == '`' {
			quoted, err := strconv.QuotedPrefix(line)
			check(t, err)
			word, err = strconv.Unquote(quoted)
			check(t, err)
			rest = strings.TrimPrefix(line[len(quoted):], " ")
		}
		found, line = append(found, word), rest
	}
	return found
}
