package ephemeral

// Entries is the size of the Keeper's table.
func Entries(k *Keeper) int { return len(k.all()) }

// StartedBy does for a Keeper what Run does when a CLI has started the provider.
func StartedBy(k *Keeper, pid int, args ...string) { k.test.Store(newTestCommand(pid, args)) }

// RunWithoutSignals is Run for virtual time, where os/signal cannot be used.
var RunWithoutSignals = (*Keeper).run
