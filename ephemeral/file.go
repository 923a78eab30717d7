package ephemeral

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A tokenFile is a path that we write and remove only while it holds nothing, or
// what we last put there.
type tokenFile struct {
	path string

	mu      sync.Mutex
	size    int64 // of the last token written; zero while we have no file
	digest  [sha256.Size]byte
	removed bool
}

// A fileError is a failure to write the token file.
type fileError struct {
	path string
	err  error
}

func (e *fileError) Error() string {
	return fmt.Sprintf("writing the token file %q: %v", e.path, e.err)
}
func (e *fileError) Unwrap() error { return e.err }

var errForeignFile = errors.New("the path holds something that this resource did not write")

// write makes the token appear whole, or not at all.
func (f *tokenFile) write(token string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.removed {
		return nil
	}
	err := f.replace(token)
	if err == nil {
		f.size, f.digest = int64(len(token)), sha256.Sum256([]byte(token))
		return nil
	}
	if errors.Is(err, errForeignFile) {
		return Permanent(&fileError{f.path, errForeignFile})
	}
	// The name of the temporary file would only confuse.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fileError{f.path, err}
}

func (f *tokenFile) replace(token string) error {
	ours, err := f.inspect()
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(f.path), ".token-*") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(token)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}

	if ours {
		return os.Rename(temp.Name(), f.path)
	}
	// Unlike a rename, a link fails if someone else got there first.
	if err = os.Link(temp.Name(), f.path); errors.Is(err, fs.ErrExist) {
		return errForeignFile
	}
	return err
}

// remove deletes the file if it is ours, and ignores all later writes.
func (f *tokenFile) remove() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.removed = true
	if f.size == 0 {
		return nil
	}
	ours, err := f.inspect()
	if ours {
		err = os.Remove(f.path)
	}
	if err != nil && !errors.Is(err, errForeignFile) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.size = 0 // Whatever is there later is another's, even if it holds the same token.
	return nil
}

// inspect reports whether our file is at the path. It goes by content, because
// a file that takes the place of a deleted one often gets its inode too.
func (f *tokenFile) inspect() (ours bool, err error) {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case f.size == 0 || !info.Mode().IsRegular() || info.Size() != f.size:
		return false, errForeignFile
	}
	content, err := os.ReadFile(f.path)
	if err == nil && sha256.Sum256(content) != f.digest {
		err = errForeignFile
	}
	return err == nil, err
}
