// Package timetext spells times and durations for diagnostics, and knows the names of units.
package timetext

import (
	"strings"
	"time"
)

// Duration spells d as a user would write it: "1h", not "1h0m0s".
// [time.ParseDuration] reads the result back as d.
func Duration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// About spells a measured duration, without the digits that mean nothing.
func About(d time.Duration) string {
	switch {
	case d < time.Second:
		return Duration(d.Round(time.Millisecond))
	case d < 10*time.Second:
		return Duration(d.Round(100 * time.Millisecond))
	default:
		return Duration(d.Round(time.Second))
	}
}

// Time spells t as the timestamp function does: RFC 3339, in UTC, with the
// fraction of a second dropped.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Unit is zero for an unknown name. Months and years have no one length.
func Unit(name string) time.Duration {
	switch name {
	case "ns", "nanosecond", "nanoseconds":
		return time.Nanosecond
	case "us", "µs", "μs", "microsecond", "microseconds":
		return time.Microsecond
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	case "w", "wk", "week", "weeks":
		return 7 * 24 * time.Hour
	}
	return 0
}
