package ephemeral

// Entries is the size of the Keeper's table.
func Entries(k *Keeper) int { return len(k.all()) }

// RunWithoutSignals is Run for virtual time, where os/signal cannot be used.
var RunWithoutSignals = (*Keeper).run
