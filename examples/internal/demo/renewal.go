package main

func renewalStory(*stage) {}
