package redact

import (
	"regexp"
	"strings"

	"github.com/providerkit/providerkit/internal/escape"
)

var (
	// A quoted value that a statement or a document calls a password, or one in a query.
	labelled = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)\\*"?\s*[:=]?|identified by)\s*E?\\*(?:'((?:[^'\n]|'')+)'|"([^"\s:,}](?:[^"\n]*[^"\\\n])?)\\*")|password=([^\s&;'"]+)`)
	// A word that a sentence calls one.
	mentioned = regexp.MustCompile(`(?i)password:? (\S+)`)
	// What stands between the words of a sentence, or the strings of a JSON document.
	between = regexp.MustCompile(`\s+|\\*"[:,]\\*"`)
	// Support asks for these.
	requestID = regexp.MustCompile(`(?:\bid|_id|I[Dd])\\*"?[:= ]+\\*"?[\w+/=-]+|\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b`)

	run      = regexp.MustCompile(`[[:alnum:]]{12,}`)
	piece    = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
	oneCase  = regexp.MustCompile(`^(?:[A-Z0-9]{24,}|[a-z0-9]{24,})$`)
	randText = regexp.MustCompile(`[A-Z2-7]{26,}`)
)

// Guess returns what might be a secret in a message, for when the secret is not known:
// a value that it calls a password, and each word that looks made by a machine, unless
// that is a UUID or is called an id. It never misses the result of [crypto/rand.Text].
func Guess(message string) (secrets []string) {
	secrets = randText.FindAllString(message, -1)
	for _, match := range labelled.FindAllStringSubmatch(message, -1) {
		secrets = append(secrets, strings.Join(match[1:], ""))
	}
	for _, match := range mentioned.FindAllStringSubmatch(message, -1) {
		if word := bare(match[1]); escape.Distinctive(word) {
			secrets = append(secrets, word)
		}
	}
	for _, word := range between.Split(requestID.ReplaceAllString(message, " "), -1) {
		for _, candidate := range append(run.FindAllString(word, -1), bare(word)) {
			if random(candidate) {
				secrets = append(secrets, candidate)
			}
		}
	}
	return secrets
}

// bare is a word without the quotes and stops around it.
func bare(word string) string { return strings.Trim(word, "\"'`\\.,:;(){}") }

// random counts what names and words seldom have: a short piece that runs into another,
// as in "x7Kq", and punctuation of the kind that only passwords need.
func random(word string) bool {
	const shortest, fewest, oneIn = 12, 3, 6
	odd, pieces := 0, piece.FindAllStringIndex(word, -1)
	for i := 1; i < len(pieces); i++ {
		before, after := pieces[i-1], pieces[i]
		short := min(before[1]-before[0], after[1]-after[0]) <= 2
		if gap := word[before[1]:after[0]]; short && (gap == "" || strings.ContainsAny(gap, "!#$%&*+;<>?@^`|~'\"\\{}")) {
			odd++
		}
	}
	return oneCase.MatchString(word) || len(word) >= shortest && odd >= fewest && odd*oneIn >= len(word)
}
