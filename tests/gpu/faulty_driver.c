/* A Vulkan driver that passes everything on to REAL_DRIVER. Once the file FAULT_FILE exists, each call of the function
   FAULTY_CALL fails as it would on a GPU that is lost or full. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

typedef void *(*Lookup)(void *, const char *);
/* vkQueueSubmit, vkWaitSemaphores and vkCreateBuffer each take up to four words. */
static int32_t (*real_call)(void *, void *, void *, void *);
static Lookup real_device_lookup;

static void *real(const char *name) {
    return dlsym(dlopen(getenv("REAL_DRIVER"), RTLD_NOW), name);
}

static int32_t faulty_call(void *a, void *b, void *c, void *d) {
    if (access(getenv("FAULT_FILE"), F_OK) != 0) {
        return real_call(a, b, c, d);
    }
    return strcmp(getenv("FAULTY_CALL"), "vkCreateBuffer") == 0 ? OUT_OF_DEVICE_MEMORY : DEVICE_LOST;
}

static void *device_lookup(void *device, const char *name) {
    void *found = real_device_lookup(device, name);
    if (strcmp(name, getenv("FAULTY_CALL")) != 0) {
        return found;
    }
    real_call = found;
    return faulty_call;
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((int32_t(*)(uint32_t *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
    return ((Lookup)real("vk_icdGetPhysicalDeviceProcAddr"))(instance, name);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)real("vk_icdGetInstanceProcAddr"))(instance, name);
    if (found == NULL || strcmp(name, "vkGetDeviceProcAddr") != 0) {
        return found;
    }
    real_device_lookup = found;
    return device_lookup;
}
