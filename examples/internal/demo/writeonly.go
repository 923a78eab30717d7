package main

func writeonlyStory(*stage) {}
