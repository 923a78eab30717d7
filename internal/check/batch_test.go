package check

import (
	"bytes"
	"testing"

	"github.com/providerkit/providerkit/internal/check/proxy"
)

func TestAnswersAboutACopyLeaveOutThePrerequisites(t *testing.T) {
	l := &lab{tag: "pc"}
	s := &specimen{unique: l.unique(1)}
	mount := "/mounts/" + l.unique(0)
	others := []proxy.Exchange{{Path: mount, Answer: []byte("mount")}, {Path: "/settings", Answer: []byte("settings")}}

	l.lastReads = others
	if got := l.answersAbout(s); got != nil {
		t.Errorf("the copy was not read, yet its answers are %q", got)
	}
	l.lastReads = append(l.lastReads, proxy.Exchange{Path: mount + "/" + s.unique, Answer: []byte("copy")})
	if got := string(bytes.Join(l.answersAbout(s), []byte(" "))); got != "settings copy" {
		t.Errorf("got the answers %q", got)
	}
}
