/**
 * Stored byte layouts, and the file operations that survive a power cut or a full disk. The file
 * operations block, so no event loop runs them.
 */
package io.headwater.core.disk;
