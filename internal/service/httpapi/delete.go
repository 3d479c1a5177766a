package httpapi

import "net/http"

func (s *server) deleteBuild(c *call) error {
	if err := s.dispatcher.Delete(c.ctx, c.ref()); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *server) deleteBatch(c *call) error {
	if err := s.dispatcher.DeleteBatch(c.ctx, c.ref()); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
