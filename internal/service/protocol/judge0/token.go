package judge0

import (
	"strings"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
)

// A token is a build's id, written as a UUID of version 4, so nothing is stored to find one from the other. The six bits
// that the version and the variant displace go to the top of the id's time, which is zero until the year 2109.

func tokenOf(buildID string) string {
	id := ulid.MustParse(strings.TrimPrefix(buildID, "b_"))
	id[0] |= id[6]&0xF0 | id[8]>>6<<2
	id[6], id[8] = id[6]&0x0F|0x40, id[8]&0x3F|0x80
	return uuid.UUID(id).String()
}

func buildOf(token string) (id string, valid bool) {
	bits, err := uuid.Parse(strings.TrimSpace(token))
	if err != nil || bits.Version() != 4 || bits.Variant() != uuid.RFC4122 {
		return "", false
	}
	bits[6], bits[8] = bits[6]&0x0F|bits[0]&0xF0, bits[8]&0x3F|bits[0]>>2<<6
	bits[0] &= 0x03
	return "b_" + strings.ToLower(ulid.ULID(bits).String()), true
}
