package warm

import (
	"encoding/json"
	"sync"
)

// command is the process's way to one connected command. What is written to it goes to that command's standard error.
type command struct {
	mu      sync.Mutex
	answers *json.Encoder
}

func (c *command) send(message any) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers.Encode(message)
}

func (c *command) Write(p []byte) (int, error) { return len(p), c.send(answer{Warning: string(p)}) }

// audience passes the engine's warnings, which belong to no one build, to each command that is building.
type audience struct{ commands sync.Map }

func (a *audience) add(c *command)    { a.commands.Store(c, true) }
func (a *audience) remove(c *command) { a.commands.Delete(c) }

func (a *audience) Write(p []byte) (int, error) {
	for c := range a.commands.Range {
		_, _ = c.(*command).Write(p) // it may have gone
	}
	return len(p), nil
}
