package io.headwater.app.backlog;

/**
 * The operator's calls on the store. Each takes a JSON object, and answers with any number of items
 * and progress reports and then one result. Its admin path is {@code /api/} and its name.
 */
public enum Operation {
  LIST_LETTERS("dead-letters/list"),
  COUNT_LETTERS("dead-letters/count"),
  REPLAY_LETTERS("dead-letters/replay"),
  PURGE_LETTERS("dead-letters/purge"),
  LIST_BACKLOG("queue/list"),
  EXPORT("queue/export"),
  IMPORT("queue/import"),
  MOVE("queue/move"),
  CLEAR("queue/clear"),
  VERIFY("queue/verify"),
  SAMPLE("queue/sample"),
  KEPT_SCHEMA("tables/schema"),
  WRITE_ROW("tables/write");

  private final String path;

  Operation(String name) {
    this.path = "/api/" + name;
  }

  public String path() {
    return path;
  }
}
