/**
 * Frees space: it deletes, rewrites and merges segments, and migrates format 1. It runs on the
 * trimmer's thread, or on the writer's for {@code drop_oldest}. A segment's file is deleted only
 * after its copy is durable and the index has let go of it.
 */
package io.headwater.storage.trim;
