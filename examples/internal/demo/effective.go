package main

func effectiveStory(*stage) {}
