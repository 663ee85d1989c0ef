#pragma once

#include <gst/gst.h>

#include <vector>

#include "dsv/support/owned.h"

namespace dsv {

inline void release_mini_object(gpointer object) {
  gst_mini_object_unref(GST_MINI_OBJECT_CAST(object));
}

// Each owns one reference.
template <class T>
using ObjectRef = Owned<T, gst_object_unref>;
using BufferRef = Owned<GstBuffer, release_mini_object>;
using CapsRef = Owned<GstCaps, release_mini_object>;
using EventRef = Owned<GstEvent, release_mini_object>;
using MessageRef = Owned<GstMessage, release_mini_object>;
using QueryRef = Owned<GstQuery, release_mini_object>;
using SampleRef = Owned<GstSample, release_mini_object>;
using StructurePtr = Owned<GstStructure, gst_structure_free>;

template <class T>
ObjectRef<T> sink_floating(T* object) {
  return ObjectRef<T>(object != nullptr ? static_cast<T*>(gst_object_ref_sink(object)) : nullptr);
}

// Takes over an iterator of GstObjects, which may be null.
template <class T>
std::vector<ObjectRef<T>> collect(GstIterator* iterator) {
  const Owned<GstIterator, gst_iterator_free> owner(iterator);
  std::vector<ObjectRef<T>> objects;
  while (iterator != nullptr) {
    GValue item = G_VALUE_INIT;
    const GstIteratorResult result = gst_iterator_next(iterator, &item);
    if (result == GST_ITERATOR_OK) {
      objects.emplace_back(static_cast<T*>(g_value_dup_object(&item)));
      g_value_unset(&item);
    } else if (result == GST_ITERATOR_RESYNC) {
      objects.clear();
      gst_iterator_resync(iterator);
    } else {
      break;
    }
  }
  return objects;
}

}  // namespace dsv
