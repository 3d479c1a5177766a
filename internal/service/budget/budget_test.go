package budget

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

// hold starts a share, and returns once it is served or waits.
func hold(t *testing.T, b *Budget, tenant string, bytes int) (*Share, chan error) {
	share := b.Share(tenant)
	return share, grow(t, share, bytes)
}

func grow(t *testing.T, share *Share, bytes int) chan error {
	answer := make(chan error, 1)
	go func() { answer <- share.Hold(t.Context(), "", bytes) }()
	synctest.Wait()
	return answer
}

func expect(t *testing.T, what string, answer chan error, want error) {
	t.Helper()
	if err := <-answer; !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func TestOneTenantLeavesRoomForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(256*mib, time.Second)
		hold(t, b, "a", 100*mib)
		_, more := hold(t, b, "a", 50*mib)
		_, other := hold(t, b, "b", 100*mib)
		_, third := hold(t, b, "c", 50*mib)
		_, small := hold(t, b, "c", mib)
		expect(t, "past the share", more, ErrShare)
		expect(t, "another tenant", other, nil)
		expect(t, "past the budget", third, ErrFull)
		expect(t, "a small share", small, nil)
	})
}

func TestTenantsTakeTurnsHoweverManySharesEachHasWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(256*mib, time.Second)
		first, _ := hold(t, b, "a", 999*mib)
		_, second := hold(t, b, "a", 999*mib)
		_, other := hold(t, b, "b", 999*mib)
		first.Release()
		expect(t, "the tenant who came later", other, nil)
		expect(t, "the one who has had a turn", second, ErrFull)
	})
}

func TestMiddlingSharesDoNotKeepALargeOneOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(256*mib, time.Second)
		first, _ := hold(t, b, "a", 40*mib)
		_, large := hold(t, b, "b", 200*mib)
		_, second := hold(t, b, "a", 40*mib)
		_, trifle := hold(t, b, "c", 5*mib)
		expect(t, "a trifle", trifle, nil)
		first.Release()
		expect(t, "the large one", large, nil)
		expect(t, "the next middling one", second, ErrFull)
	})
}

func TestOfTwoSharesThatWaitForEachOtherTheLargerGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(256*mib, time.Hour)
		larger, _ := hold(t, b, "a", 60*mib)
		smaller, _ := hold(t, b, "a", 50*mib)
		start := time.Now()
		goesOn, givesWay := grow(t, larger, 120*mib), grow(t, smaller, 120*mib)
		expect(t, "the smaller", givesWay, ErrShare)
		smaller.Release()
		expect(t, "the larger", goesOn, nil)
		if time.Since(start) > 0 {
			t.Error("they waited")
		}
	})
}

func TestBudgetIsNeverPassedAndAllIsGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(64*mib, time.Second)
		var all sync.WaitGroup
		for i := range uint64(40) {
			random := rand.New(rand.NewPCG(i, 0))
			all.Go(func() {
				share := b.Share(fmt.Sprint(i % 5))
				defer share.Release()
				for range 100 {
					if share.Hold(t.Context(), fmt.Sprint(random.IntN(2)), 1<<random.IntN(27)) != nil {
						share.Release()
					}
					if used := b.Used(); used > 64*mib {
						t.Errorf("%d bytes are held", used)
					}
					time.Sleep(time.Duration(random.IntN(50)) * time.Millisecond)
				}
			})
		}
		all.Wait()
		if b.Used() != 0 {
			t.Errorf("%d bytes are left", b.Used())
		}
	})
}
