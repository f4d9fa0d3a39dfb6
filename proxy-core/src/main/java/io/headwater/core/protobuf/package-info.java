/**
 * Protobuf's wire format, read and written by field number with no generated classes, so that
 * memory follows a message's size and not its shape. These classes run on their caller's thread.
 */
package io.headwater.core.protobuf;
