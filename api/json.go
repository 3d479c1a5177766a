package api

// JSON is the text of any JSON value, so that numbers keep every digit. Empty means absent, which null does not.
type JSON string

// MarshalJSON returns the text as it is.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(j), nil }

// UnmarshalJSON keeps the text.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	return nil
}
