/* What GCC lacks. Each directive is told whether it has a device_type clause, and its default_async or -1. */
void vendor_init(int is_named, int queue);
void vendor_set(int is_named, int queue);
void vendor_shutdown(int is_named, int queue);
void acc_set_default_async(int queue);
int acc_get_default_async(void);
