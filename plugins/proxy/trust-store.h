/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

guint trust_store_copy_certificates (const char *text, GString *pem);
GBytes *trust_store_make_java (const char *pem);
