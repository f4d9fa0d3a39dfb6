package io.headwater.core.backlog;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;

public record TableRecord(TableName table, QueuedRecord record) {}
