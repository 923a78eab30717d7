package main

func secretsStory(*stage) {}
