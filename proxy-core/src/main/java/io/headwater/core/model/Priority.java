package io.headwater.core.model;

/** How much a route's records matter, lowest first. */
public enum Priority {
  LOW,
  NORMAL,
  HIGH
}
