package escape

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// numbered returns the lengths of the escapes at the start of text that give a
// character by its code point, its UTF-8 bytes or its UTF-16 units. Spaces may be part
// of one, as in ' || chr(39), only where more of the secret stands on both sides.
func numbered(text, character string, spaces bool) (lengths []int) {
	if text == "" || !isPunct(text[0]) {
		return nil
	}
	r, _ := utf8.DecodeRuneInString(character)
	spellings := [][]rune{{r}}
	if r >= utf8.RuneSelf {
		var bytes []rune
		for _, b := range []byte(character) {
			bytes = append(bytes, rune(b))
		}
		high, low := utf16.EncodeRune(r)
		spellings = append(spellings, bytes, []rune{high, low})
	}
	for _, units := range spellings {
		for _, base := range []int{8, 10, 16} {
			if length := numbers(text, units, base, spaces); length > 0 {
				lengths = append(lengths, length)
			}
		}
	}
	return lengths
}

// numbers reads each unit after a lead that has no digit but zeros. It returns the
// length of all that, or zero.
func numbers(text string, units []rune, base int, spaces bool) (length int) {
	for _, unit := range units {
		digits, rest := strconv.FormatInt(int64(unit), base), text[length:]
		if len(digits) == 1 {
			digits = "0" + digits // A lone "a" is no evidence of a newline.
		}
		leads := span(rest, func(c byte) bool { return isPunct(c) || isAlnum(c) && (c == '0' || c > '9') || spaces && c == ' ' })
		lead := 0
		for lead <= leads && (!hasPrefixFold(rest[lead:], digits) || lead > 0 && rest[lead-1] == ' ') {
			lead++
		}
		if lead > leads {
			return 0
		}
		length += lead + len(digits)
	}
	return length
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
