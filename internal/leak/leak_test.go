package leak

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestSearchNamesTheForm(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		"is pass word?":                                              "its value",
		`pass\u0020word\x3f \q`:                                      "its value, escaped",
		"pass+word%3F":                                               "its value, URL-escaped",
		"cGFzcyB3\r\nb3JkPw==":                                       "its value, in base64",
		"70:61:73:73:20:77:6F:72:64:3F":                              "its value, in hex",
		fmt.Sprintf("%x", md5.Sum([]byte("pass word?"))):             "its MD5, in hex",
		fmt.Sprintf("% X", sha1.Sum([]byte("pass word?"))):           "its SHA-1, in hex",
		fmt.Sprintf("%x", sha512.Sum512([]byte("pass word?"))):       "its SHA-512, in hex",
		fmt.Sprintf("%x", sha256.Sum256([]byte("salt, pass word?"))): "",
		`pass' 'word\077`:                                            "its value, escaped",
		base64.StdEncoding.EncodeToString([]byte("pass^ word=3F")):   "its value, escaped, in base64",
		"pass the word?":                                             "",
		"pass word":                                                  "",
		"":                                                           "",
	} {
		if got, found := For("pass word?").In(data); got != want || found != (want != "") {
			t.Errorf("in %q: found %q, want %q", data, got, want)
		}
	}
}

func TestSearchFindsASecretThatLostItsNewline(t *testing.T) {
	t.Parallel()
	for _, data := range []string{`"from-a-file"`, fmt.Sprintf("%x", md5.Sum([]byte("from-a-file"))), fmt.Sprintf("%x", md5.Sum([]byte("from-a-file\r\n")))} {
		if _, found := For("from-a-file\r\n").In(data); !found {
			t.Errorf("not found in %s", data)
		}
	}
}

func TestSearchFindsTheSecretAndNoOtherUnderAnyEncodings(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("abcXYZ019 \"\\/<>&%+-_=\n\t\x07é😀\u2028")
	text := func(n int) string {
		runes := make([]rune, n)
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		return string(runes)
	}
	padding := func() string { return "x0Z-"[:rng.IntN(5)] }
	digests := []func([]byte) []byte{
		func(b []byte) []byte { return b },
		func(b []byte) []byte { sum := md5.Sum(b); return sum[:] },
		func(b []byte) []byte { sum := sha1.Sum(b); return sum[:] },
		func(b []byte) []byte { sum := sha256.Sum256(b); return sum[:] },
		func(b []byte) []byte { sum := sha512.Sum512(b); return sum[:] },
	}
	encodings := []func([]byte) string{
		base64.StdEncoding.EncodeToString, base64.RawStdEncoding.EncodeToString,
		base64.URLEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString,
		hex.EncodeToString,
		func(b []byte) string { return strings.ToUpper(hex.EncodeToString(b)) },
		func(b []byte) string { return url.QueryEscape(string(b)) },
		func(b []byte) string { return url.PathEscape(string(b)) },
		func(b []byte) string { return strconv.QuoteToASCII(string(b)) },
		func(b []byte) string { // last, because JSON cannot carry a bare digest
			quoted, _ := json.Marshal(string(b))
			return string(quoted)
		},
	}

	for range 1500 {
		secret, digest := text(8+rng.IntN(30)), rng.IntN(len(digests))
		data := string(digests[digest]([]byte(secret)))
		for layer := range rng.IntN(5) {
			choices := len(encodings)
			if layer == 0 && digest > 0 {
				choices--
			}
			data = encodings[rng.IntN(choices)]([]byte(padding() + data + padding()))
		}
		data = padding() + data + padding()
		if _, found := For(secret).In(data); !found {
			t.Fatalf("%q was not found in %q", secret, data)
		}
		if form, found := For(secret + "!").In(data); found {
			t.Fatalf("another secret than %q was found in %q as %s", secret, data, form)
		}
	}
}
