// The native methods of segkit.Segkit, on top of the C interface.
#include <jni.h>

#include <bit>
#include <deque>
#include <vector>

#include "segkit.h"

namespace {

void throw_on_error(JNIEnv* env, segkit_status status, const char* message = segkit_message()) {
  if (status == SEGKIT_OK) return;
  const char* class_name = "java/lang/IllegalStateException";
  if (status == SEGKIT_INVALID_ARGUMENT) class_name = "java/lang/IllegalArgumentException";
  if (status == SEGKIT_UNSUPPORTED) class_name = "java/lang/UnsupportedOperationException";
  env->ThrowNew(env->FindClass(class_name), message);
}

/// Reads the fields of a Java object by name.
class FieldReader {
 public:
  FieldReader(JNIEnv* env, jobject object)
      : env_(env), object_(object), class_(env->GetObjectClass(object)) {}

  bool get_boolean(const char* name) const {
    return env_->GetBooleanField(object_, find_field(name, "Z")) != 0;
  }
  int32_t get_int(const char* name) const { return env_->GetIntField(object_, find_field(name, "I")); }
  int64_t get_long(const char* name) const { return env_->GetLongField(object_, find_field(name, "J")); }
  double get_double(const char* name) const { return env_->GetDoubleField(object_, find_field(name, "D")); }

  template <class T = void>
  T* get_pointer(const char* name) const {
    return std::bit_cast<T*>(get_long(name));
  }

  template <class Reference>
  Reference get_object(const char* name, const char* signature) const {
    return static_cast<Reference>(env_->GetObjectField(object_, find_field(name, signature)));
  }

  jstring get_string(const char* name) const { return get_object<jstring>(name, "Ljava/lang/String;"); }

 private:
  jfieldID find_field(const char* name, const char* signature) const {
    return env_->GetFieldID(class_, name, signature);
  }

  JNIEnv* env_;
  jobject object_;
  jclass class_;
};

/// The characters of a Java string, which may be null.
class UtfString {
 public:
  UtfString(JNIEnv* env, jstring string)
      : env_(env),
        string_(string),
        chars_(string == nullptr ? nullptr : env->GetStringUTFChars(string, nullptr)) {}
  UtfString(const UtfString&) = delete;
  ~UtfString() {
    if (chars_ != nullptr) env_->ReleaseStringUTFChars(string_, chars_);
  }

  const char* c_str() const { return chars_; }

 private:
  JNIEnv* env_;
  jstring string_;
  const char* chars_;
};

/// The fields `optionNames` and `optionValues`, as `segkit_option`s.
struct OptionList {
  std::deque<UtfString> names;
  std::vector<segkit_option> entries;

  OptionList(JNIEnv* env, const FieldReader& fields) {
    auto* const name_array = fields.get_object<jobjectArray>("optionNames", "[Ljava/lang/String;");
    auto* const value_array = fields.get_object<jlongArray>("optionValues", "[J");
    const jsize count = env->GetArrayLength(name_array);
    if (env->EnsureLocalCapacity(count) != JNI_OK) return;
    for (jsize index = 0; index < count; ++index) {
      jlong value = 0;
      env->GetLongArrayRegion(value_array, index, 1, &value);
      if (env->ExceptionCheck() != JNI_FALSE) return;
      auto* const name = static_cast<jstring>(env->GetObjectArrayElement(name_array, index));
      if (env->ExceptionCheck() != JNI_FALSE) return;
      entries.push_back({names.emplace_back(env, name).c_str(), value});
    }
  }
};

/// Calls `copy(address, bytes)` with the memory of a direct `ByteBuffer`.
void copy_direct_buffer(JNIEnv* env, jobject buffer, auto copy) {
  const jlong bytes = buffer == nullptr ? -1 : env->GetDirectBufferCapacity(buffer);
  if (bytes < 0) {
    throw_on_error(env, SEGKIT_INVALID_ARGUMENT, "the buffer must come from ByteBuffer.allocateDirect");
  } else {
    throw_on_error(env, copy(env->GetDirectBufferAddress(buffer), bytes));
  }
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_segkit_Segkit_run(JNIEnv* env, jobject self) {
  const FieldReader fields(env, self);
  const UtfString operation(env, fields.get_string("operation"));
  const UtfString variant(env, fields.get_string("variant"));
  const UtfString op_name(env, fields.get_string("opName"));
  const OptionList options(env, fields);
  if (env->ExceptionCheck() != JNI_FALSE) return 0;
  const double fill = fields.get_double("fill");
  const int64_t integer_fill = fields.get_long("integerFill");
  const int32_t bits[] = {fields.get_int("beginBit"), fields.get_int("endBit")};
  int64_t count = 0;

  const segkit_call call{.operation = operation.c_str(),
                         .variant = variant.c_str(),
                         .stream = fields.get_pointer<CUstream_st>("stream"),
                         .flags = static_cast<uint32_t>(fields.get_int("flags")),
                         .op = 0,  // `op_name` overrides it.
                         .dtype = static_cast<uint32_t>(fields.get_int("dtype")),
                         .index = static_cast<uint32_t>(fields.get_int("index")),
                         .items = fields.get_long("items"),
                         .segments = fields.get_long("segments"),
                         .num_keys = fields.get_long("numKeys"),
                         .columns = fields.get_long("columns"),
                         .record_bytes = fields.get_long("recordBytes"),
                         .values = fields.get_pointer("values"),
                         .offsets = fields.get_pointer("offsets"),
                         .keys = fields.get_pointer("keys"),
                         .out_values = fields.get_pointer("outValues"),
                         .out_keys = fields.get_pointer("outKeys"),
                         .out_offsets = fields.get_pointer("outOffsets"),
                         .out_indices = fields.get_pointer<int64_t>("outIndices"),
                         .out_count = fields.get_pointer<int64_t>("outCount"),
                         .host_count = fields.get_boolean("returnsCount") ? &count : nullptr,
                         .fill = fields.get_boolean("hasFill") ? &fill : nullptr,
                         .integer_fill = fields.get_boolean("hasIntegerFill") ? &integer_fill : nullptr,
                         .bits = fields.get_boolean("hasBits") ? bits : nullptr,
                         .op_name = op_name.c_str(),
                         .options = options.entries.data(),
                         .option_count = options.entries.size()};
  throw_on_error(env, segkit_run(&call));
  return count;
}

JNIEXPORT jlong JNICALL Java_segkit_Segkit_allocate(JNIEnv* env, jclass, jlong bytes) {
  void* memory = nullptr;
  if (bytes < 0) {
    throw_on_error(env, SEGKIT_INVALID_ARGUMENT, "bytes must not be negative");
  } else {
    throw_on_error(env, segkit_allocate(&memory, bytes));
  }
  return std::bit_cast<jlong>(memory);
}

JNIEXPORT void JNICALL Java_segkit_Segkit_release(JNIEnv*, jclass, jlong pointer) {
  segkit_release(std::bit_cast<void*>(pointer));
}

JNIEXPORT void JNICALL Java_segkit_Segkit_upload(JNIEnv* env, jclass, jlong destination, jobject source) {
  copy_direct_buffer(env, source, [&](void* host, size_t bytes) {
    return segkit_copy(std::bit_cast<void*>(destination), host, bytes);
  });
}

JNIEXPORT void JNICALL Java_segkit_Segkit_download(JNIEnv* env, jclass, jobject destination, jlong source) {
  copy_direct_buffer(env, destination, [&](void* host, size_t bytes) {
    return segkit_copy(host, std::bit_cast<void*>(source), bytes);
  });
}

}  // extern "C"
