/**
 * Programs that the build runs to assemble the packages, each on its one thread. None is shipped.
 */
package io.headwater.packaging;
