package main

func waiterStory(*stage) {}
