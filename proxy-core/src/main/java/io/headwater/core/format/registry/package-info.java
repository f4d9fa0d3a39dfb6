/**
 * The list of payload formats, which is immutable. Of the formats, other code names only the
 * default one (JSON), the fallback (raw), and those whose protocol it speaks.
 */
package io.headwater.core.format.registry;
