/* For tools that have no classes, only attributes that their users name. */
#ifndef FM_FORMAT_CLASS_ATTRIBUTE_H
#define FM_FORMAT_CLASS_ATTRIBUTE_H

#include "format/format.h"

/* A format's `finish`, for a dataset of one unnamed class. Takes the classes from the attribute
 * that the options name, or else from the only one that could hold them; refuses if several could.
 */
fm_status fm_classes_from_attribute(const fm_loaded *loaded, fm_dataset *dataset, fm_error *err);

#endif
