// Package repo tests the repository as a whole: its Markdown, and what a module
// that imports the library is made to depend on.
package repo
