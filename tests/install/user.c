/* A user's program, in both C and C++: maps and verifies the network that it is given. */
#include <stdio.h>
#include <synpack/synpack.h>

int main(int count, char **words)
{
    spk_error err;
    spk_network *network = spk_network_read(words[count - 1], NULL, NULL, &err);
    spk_image *image = network ? spk_network_map(network, NULL, NULL, &err) : NULL;
    bool verified = image && spk_image_verify(image, network, NULL, &err);
    puts(verified ? "verified" : err.message);
    spk_image_free(image);
    spk_network_free(network);
    return !verified;
}
