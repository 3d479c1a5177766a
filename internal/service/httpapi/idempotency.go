package httpapi

import (
	"encoding/hex"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	idempotencyHeader = "Idempotency-Key"
	maxKeyBytes       = 1024
)

func idempotencyKey(c *call) (string, error) {
	key := c.Request().Header.Get(idempotencyHeader)
	if len(key) > maxKeyBytes {
		return "", api.Refuse(api.ReasonTooLarge, idempotencyHeader, "the key is longer than %d bytes", maxKeyBytes).WithLimit(maxKeyBytes)
	}
	return key, nil
}

// requestDigest tells a build from a batch of one line, which have the same body.
func requestDigest(kind string, bodySum []byte) string {
	return kind + ":" + hex.EncodeToString(bodySum)
}

func keyConflict(earlier *store.RepeatedError) error {
	return api.Refuse(api.ReasonConflict, idempotencyHeader, "this key was used for %s, whose request had another body", earlier.ID)
}
