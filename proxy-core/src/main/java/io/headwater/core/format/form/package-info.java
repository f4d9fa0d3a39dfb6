/**
 * The form format. The HTTP listener reads its queries with the same decoder. Decoding keeps no
 * state, and runs on the caller's thread.
 */
package io.headwater.core.format.form;
